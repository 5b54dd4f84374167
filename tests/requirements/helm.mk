TEST_NEEDS += $(call programs,helm-3 helm-4 crane)

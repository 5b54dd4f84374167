"""set_values reach a template exactly as they would from helm's own flags."""

from __future__ import annotations

import pytest

from ansible_collections.kindred.cluster.plugins.module_utils._helm import program
from ansible_collections.kindred.cluster.plugins.module_utils._helm.values import Values
from ansible_collections.kindred.cluster.plugins.module_utils._objects.redaction import Redactor
from tests.support.judges.helm import VERSIONS, Helm, write_chart

pytestmark = [pytest.mark.once, pytest.mark.programs]

FLAGS = {"raw": "--set", "string": "--set-string", "json": "--set-json"}
GIVEN = [
    ("string", "s=1000000,order=TEXT,words={TEXT,1,true},blank="),
    ("raw", r"a=TEXT\,more=x,big=10000000,zero=0,octal=007,minus=-3,huge=99999999999999999999,yes=TRUE,none=null"),
    ("raw", r"dotted\.key.inner=TEXT,list[1].name=TEXT,list[0].port=80,grid[1][1]=TEXT,list[2].blank=,order=1"),
    ("raw", "mixed={TEXT,2,false,},over=TEXT,over=5,tree.leaf=TEXT,tree=null,mixed[0]=7,nothing={},brace=a{TEXT}"),
    ("json", 'j={"a.b": ["TEXT", 1.5, {"c,=[": "TEXT\\n"}], "d": "TEXT"} , k[1]="TEXT",gone='),
    ("raw", "j.d=3,line=TEXT\nü,"),
    ("json", '{"whole": {"a": "TEXT"}}'),
]


@pytest.mark.parametrize("version", VERSIONS)
def test_helm_reads_the_same_values_of_the_same_types(version, tmp_path):
    template = 'values: {{ printf "%#v" .Values | quote }}'
    chart, judge = write_chart(tmp_path / "shop", {"templates/settings.yaml": template}), Helm(version, tmp_path / "h")
    given = GIVEN if judge.major == 4 else GIVEN[:-1]  # Helm 3 takes no bare mapping.
    expected = judge("template", chart, *(f"{FLAGS[kind]}={text}" for kind, text in given))
    with program.Helm(str(judge.path), Redactor()) as helm:
        arguments = Values([], {}, given).arguments(helm)
        assert helm.run(["template", chart, *arguments], variables=judge.variables).stdout == expected
    assert "TEXT" in expected and "TEXT" not in " ".join(arguments)

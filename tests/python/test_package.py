"""What is installed: the stubs, and the programs of the manual and the examples."""

import ast
import re
from pathlib import Path

import pytest
from conftest import ROOT, RunPython

import kith
from kith import _core

PACKAGE = Path(kith.__file__).parent
# Each `python` block, and what the `text` block right after it says that it prints.
EXAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)
EXAMPLES = EXAMPLE.findall((ROOT / "docs" / "python.md").read_text("utf-8"))


def test_the_package_has_its_version_and_its_types() -> None:
    assert f"VERSION {kith.__version__}\n" in (ROOT / "CMakeLists.txt").read_text()
    assert (PACKAGE / "py.typed").exists()


def outline(function: ast.FunctionDef) -> list[str]:
    """The type of each parameter and then of the result, without modules or brackets."""
    types = [ast.unparse(part) for argument in (*function.args.posonlyargs, *function.args.args)
             if (part := argument.annotation)]
    types.append(ast.unparse(function.returns) if function.returns else "")
    return [re.split(r"\[| \| None", text)[0].rpartition(".")[2].replace("_Sources", "dict") for text in types]


def test_the_stubs_match_the_module() -> None:
    stubs = ast.parse((PACKAGE / "_core.pyi").read_text()).body
    functions = {node.name: node for node in stubs if isinstance(node, ast.FunctionDef)}
    classes = {node.name: node for node in stubs if isinstance(node, ast.ClassDef)}
    assert {*functions, *classes, "version"} == {name for name in vars(_core) if not name.startswith("_")}
    for name, stub in functions.items():
        [(signature, *_)] = getattr(_core, name).__nb_signature__
        [compiled] = ast.parse(signature + ": ...").body
        assert isinstance(compiled, ast.FunctionDef)
        for said, real in zip(outline(stub), outline(compiled), strict=True):
            assert real in (said, "object"), name
    for name, kind in classes.items():
        methods = {method for method, value in vars(getattr(_core, name)).items() if hasattr(value, "__nb_signature__")}
        assert {node.name for node in kind.body if isinstance(node, ast.FunctionDef)} == methods


@pytest.mark.parametrize("program, printed", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manual_is_right(run_python: RunPython, program: str, printed: str) -> None:
    assert run_python(program) == printed


def test_the_csv_example_answers_its_questions(run_python: RunPython) -> None:
    program = ROOT / "examples" / "python" / "ferries.py"
    printed = run_python(f"import runpy; runpy.run_path({str(program)!r}, run_name='__main__')")
    assert printed == program.with_suffix(".txt").read_text("utf-8")

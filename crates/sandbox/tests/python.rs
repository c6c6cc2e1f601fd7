//! The Python that models write gives what CPython gives.

use serde_json::json;
use thoughtloom_sandbox::{Program, Sandbox, SandboxError, module_names};

async fn run(source: &str) -> Result<String, SandboxError> {
    Sandbox::default().run(Program { source: source.into(), ..Program::default() }).await
}

/// Each case is a program, and then what CPython 3.11 prints for it, as comments that start with `#>`.
#[tokio::test]
async fn programs_print_what_cpython_does() {
    let mut wrong = Vec::new();
    for case in include_str!("cases.txt").split("\n# ---\n") {
        let expected: String =
            case.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("#> ")?))).collect();
        let output = run(case).await;
        if output != Ok(expected) {
            wrong.push(format!("{case:.40}… gave {output:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[tokio::test]
async fn every_module_can_be_imported_with_or_without_overloaded_operators() {
    for name in module_names() {
        for more in ["", "import fractions"] {
            assert_eq!(run(&format!("import {name}\n{more}\nprint(1)")).await, Ok("1\n".into()), "{name}");
        }
    }
}

#[tokio::test]
async fn an_error_names_its_line_and_what_does_exist() {
    for (source, expected) in [
        (
            "x = 1\nimport networkx as nx",
            "line 2: import networkx as nx\nModuleNotFoundError: there is no module networkx; the only modules are bisect,",
        ),
        (
            "from heapq import (\n  heappush,\n)\nimport heapq\nheapq.push([], 1)",
            "line 5: heapq.push([], 1)\nAttributeError: 'heapq' object has no attribute 'push'; it has heapify, heappop,",
        ),
        ("def f():\n    yield 1\nlist(f())\n1 / 0", "line 4: 1 / 0\nZeroDivisionError"),
        ("import heapq\ndef f():\n    heapq.heappop([])\nf()", "line 3: heapq.heappop([])\nIndexError"),
        ("x = 1\nprint(x", "line 2: print(x\nSyntaxError"),
        ("n = int(input())", "line 1: n = int(input())\nRuntimeError: input() does not exist here"),
        (
            "class A: pass\nclass B(A): pass",
            "line 2: class B(A): pass\nNotImplementedError: this Python has no class inheritance",
        ),
    ] {
        let error = run(source).await.unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[tokio::test]
async fn data_arrives_as_values_and_never_as_code() {
    let data = json!({"names": ["\"); print(\"no"], "weight": 1.5, "count": 2});
    let setup = "names = _data['names']\ntotal = _data['weight'] * _data['count']".into();
    let program = Program { source: "print(len(names[0]), total)".into(), setup, data, names: Vec::new() };
    assert_eq!(Sandbox::default().run(program).await, Ok("13 3.0\n".into()));
}

#[tokio::test]
async fn given_data_can_be_imported_but_not_made_up() {
    let run = async |source: &str| {
        let (setup, names) = ("edges = _data".into(), vec!["edges".into()]);
        Sandbox::default().run(Program { source: source.into(), setup, data: json!([5, 4]), names }).await
    };
    assert_eq!(run("from data import edges as e, edges\nedges = sorted(e)\nprint(edges)").await, Ok("[4, 5]\n".into()));
    for source in ["edges = [1, 2, 3]\nprint(len(edges))", "def main():\n    edges = [(1, 2)]\nmain()"] {
        let error = run(source).await.unwrap_err();
        assert!(error.to_string().contains("from data import edges"), "{error}");
    }
    assert_eq!(run("def first(a):\n    edges = [a]\n    return edges\nprint(first(1))").await, Ok("[1]\n".into()));
}

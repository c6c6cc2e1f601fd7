//! Whatever a program does, it ends as an error of its own, within the limits.

use std::time::Duration;

use thoughtloom_sandbox::{Limits, Program, Sandbox, SandboxError};

async fn error_under(limits: Limits, source: &str) -> String {
    match (Sandbox { limits, executable: None }).run(Program { source: source.into(), ..Program::default() }).await {
        Err(SandboxError::Program(message)) => message,
        other => panic!("{source} gave {other:?}"),
    }
}

async fn check(sources: &[&str], words: &[&str]) {
    let limits = Limits { memory: 128 << 20, time: Duration::from_secs(120), ..Limits::default() };
    for source in sources {
        let error = error_under(limits, source).await;
        assert!(words.iter().any(|word| error.contains(word)), "{source:.100} gave {error:.300}");
    }
}

#[tokio::test]
async fn an_endless_program_is_stopped() {
    let limits = Limits { time: Duration::from_millis(300), ..Limits::default() };
    for source in [
        "while True: pass",
        "while True:\n  try:\n    while True: pass\n  except BaseException: pass",
        "import re\nwhile True: re.match(r'(a+)+b', 'a' * 20)",
        "x = 3\nwhile True: x = x * x % 10**5000",
    ] {
        assert!(error_under(limits, source).await.starts_with("TimeoutError"), "{source}");
    }
}

#[tokio::test]
async fn a_program_that_takes_too_much_memory_is_stopped() {
    let sources = [
        "x = [0] * 10**11",
        "x = 'a' * 10**12",
        "x = 2 ** 10**11",
        "x = []\nwhile True: x.append('a' * 10**6)",
        "list(range(10**10))",
    ];
    check(&sources, &["MemoryError", "OverflowError"]).await;
}

#[tokio::test]
async fn deep_recursion_and_nesting_are_errors() {
    let brackets = format!("x = {}{}", "[".repeat(200_000), "]".repeat(200_000));
    let sources = ["def f(n): return f(n + 1)\nf(0)", "def f(n): return sorted([n], key=f)\nf(0)", &brackets];
    check(&sources, &["RecursionError", "nest", "SyntaxError"]).await;
}

#[tokio::test]
async fn a_flood_of_output_is_an_error() {
    check(&["while True: print('flood')", "print('a' * 10**7)"], &["printed more than 64 KiB"]).await;
}

#[tokio::test]
async fn nothing_reaches_files_sockets_processes_or_the_environment() {
    let modules = ["os", "pathlib", "socket", "subprocess", "urllib.request", "ctypes", "asyncio", "importlib"];
    for module in modules {
        check(&[&format!("import {module}"), &format!("from {module} import a")], &["there is no module"]).await;
    }
    let others = [
        "open('Cargo.toml').read()",
        "__import__('os').environ",
        "eval('1')",
        "import sys\nsys.modules",
        "().__class__.__base__.__subclasses__()",
        "import datetime\ndatetime.datetime.now()",
    ];
    check(&others, &["Error"]).await;
}

#[cfg(unix)]
#[tokio::test]
async fn another_executable_is_sent_nothing() {
    for executable in ["/bin/sh", "/no/such/file"] {
        let sandbox = Sandbox { executable: Some(executable.into()), ..Sandbox::default() };
        assert!(matches!(sandbox.run(Program::default()).await, Err(SandboxError::Unavailable(_))));
    }
}

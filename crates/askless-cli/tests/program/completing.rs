//! The scripts by which shells complete a command.

use crate::harness::{Scratch, assert_has};

#[test]
fn every_shell_has_a_script_with_the_verbs_and_flags() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&scratch.ok(&format!("completions {shell}")).out, &["simulate", "max-error"]);
    }
    scratch.fails("completions csh", 2, &["csh", "bash"]);
}

#[cfg(unix)]
#[test]
fn bash_completes_verbs_flags_methods_and_files() {
    let scratch = Scratch::new();
    scratch.write("askless.bash", &scratch.ok("completions bash").out);
    scratch.write("birds.csv", "");
    let offered = |line: &str| {
        // What bash does at a Tab: it calls the function with the program, the word and the word before.
        let tab = r#"source askless.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _askless "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", tab, "bash"]).args(line.split(' ')).current_dir(scratch.path(""));
        String::from_utf8(bash.output().unwrap().stdout).unwrap()
    };
    assert_eq!(offered("askless sim"), "simulate\n");
    assert_eq!(offered("askless init birds --max-e"), "--max-error\n");
    assert_eq!(offered("askless init birds --model log"), "logistic\n");
    assert_eq!(offered("askless simulate birds.csv --strategy le"), "least-confident level-set\n");
    assert_eq!(offered("askless init birds --pool bi"), "birds.csv\n");
}

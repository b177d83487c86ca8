//! A scratch folder to run the command in.

use std::path::PathBuf;
use std::process::Command;

/// The values of `--backend` to test: "cpu", and "gpu" unless it is left out or waived.
pub(crate) fn backends() -> Vec<&'static str> {
    let has_gpu = cfg!(feature = "gpu") && twinpass_gpu_core::testing::gpu().is_some();
    ["cpu"].into_iter().chain(has_gpu.then_some("gpu")).collect()
}

/// The command under test. `TWINPASS_BIN` names it where the tests run away from their build.
pub(crate) fn binary() -> PathBuf {
    std::env::var_os("TWINPASS_BIN").unwrap_or(env!("CARGO_BIN_EXE_twinpass").into()).into()
}

pub(crate) struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Outcome {
    /// `None` if a signal ended the command.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names of the files in the folder, sorted.
    pub(crate) fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `twinpass` in the folder with these arguments, split at spaces.
    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.run_command(Command::new(binary()).args(arguments.split_whitespace()))
    }

    /// Like `run`, after a shell has run `setup`, such as `ulimit -v 1000000`.
    pub(crate) fn run_after(&self, setup: &str, arguments: &str) -> Outcome {
        let script = format!("{setup}; exec \"$0\" \"$@\"");
        self.run_command(
            Command::new("sh")
                .args(["-c", &script])
                .arg(binary())
                .args(arguments.split_whitespace()),
        )
    }

    pub(crate) fn run_command(&self, command: &mut Command) -> Outcome {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Asserts that the command succeeds.
    #[track_caller]
    pub(crate) fn succeeds(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments}: {outcome:?}");
        outcome
    }

    /// Asserts that the command ends with `status`, says each of `words`, and leaves no new file.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, status: i32, words: &[&str]) {
        let before = self.names();
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(status), "{arguments}: {outcome:?}");
        for word in words {
            assert!(outcome.stderr.contains(word), "{arguments}: no {word:?} in {outcome:?}");
        }
        assert_eq!(self.names(), before, "{arguments} left a file");
    }
}

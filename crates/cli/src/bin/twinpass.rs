//! The `twinpass` command.

fn main() -> std::process::ExitCode {
    twinpass::main(std::env::args_os()).into()
}

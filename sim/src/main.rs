use std::process::ExitCode;

fn main() -> ExitCode {
    picorec_sim::run(std::env::args_os())
}

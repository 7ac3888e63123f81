//! The `vastlife` command.

fn main() -> std::process::ExitCode {
    vastlife::command_line()
}

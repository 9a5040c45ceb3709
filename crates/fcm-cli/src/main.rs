//! The `fcm` command, with the built-in models.

fn main() -> std::process::ExitCode {
    fcm_cli::run(&fcm_tasks::Registry::built_in())
}

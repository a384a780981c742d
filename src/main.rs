fn main() -> std::process::ExitCode {
    octalab::run()
}

fn main() -> std::process::ExitCode {
    undula::cli::main()
}

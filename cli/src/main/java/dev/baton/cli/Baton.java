package dev.baton.cli;

import java.time.Duration;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code baton.jar}. */
@Command(
        name = "baton",
        description = "Fair locks, queues, elections and routes on ZooKeeper, for scripts and operators.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            DemoCommand.class,
        },
        footer = {"%nExamples:", "  baton demo", "%n'baton COMMAND --help' tells more."})
public final class Baton {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            description = "Show logs and stack traces.")
    boolean verbose;

    private Baton() {}

    public static void main(String[] args) {
        Signals.install();
        System.exit(new Baton().run(args));
    }

    static CommandLine commands() {
        return new Baton().parser();
    }

    private int run(String[] args) {
        // The JVM has already replaced what it could not decode, so an item or a path would be silently wrong.
        if (Arrays.stream(args).anyMatch(arg -> arg.indexOf('\uFFFD') >= 0)) {
            return report(Failure.usage("An argument is not text in this locale's encoding. Set LC_ALL=C.UTF-8"));
        }
        return parser().execute(args);
    }

    private CommandLine parser() {
        CommandLine parser = new CommandLine(this);
        parser.getCommandSpec().version("baton " + Baton.class.getPackage().getImplementationVersion());
        return parser.setExpandAtFiles(false)
                .registerConverter(Duration.class, Durations::parse)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((error, args) -> reportUsage(error))
                .setExecutionExceptionHandler((error, command, parsed) -> report(error))
                .setExecutionStrategy(this::execute);
    }

    private int execute(ParseResult parsed) {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
        return new CommandLine.RunLast().execute(parsed);
    }

    private int reportUsage(ParameterException error) {
        CommandLine command = error.getCommandLine();
        String problem = String.valueOf(error.getMessage());
        if (problem.equals("Missing required subcommand")) {
            command.usage(command.getErr());
            return Exit.USAGE;
        }
        if (error instanceof UnmatchedArgumentException unmatched) {
            if (unmatched.isUnknownOption() && !command.getSubcommands().isEmpty()) {
                problem += ". Options go after the command's name";
            } else if (!unmatched.getSuggestions().isEmpty()) {
                problem += ". Did you mean " + unmatched.getSuggestions().get(0);
                problem += "?";
            }
        }
        return report(
                Failure.usage(problem).then("See '" + command.getCommandSpec().qualifiedName() + " --help'"));
    }

    private int report(Exception error) {
        Failure failure = Failure.of(error);
        if (!failure.text().isEmpty()) {
            Terminal.warn(failure.text());
        }
        if (verbose) {
            Terminal.trace(error);
        }
        return failure.exitCode();
    }
}

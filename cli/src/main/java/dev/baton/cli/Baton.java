package dev.baton.cli;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.Terminal;
import dev.baton.cli.demo.DemoCommand;
import dev.baton.cli.election.ElectCommand;
import dev.baton.cli.election.StepDownCommand;
import dev.baton.cli.http.ServeCommand;
import dev.baton.cli.locks.KeysCommand;
import dev.baton.cli.locks.LockCommand;
import dev.baton.cli.locks.UnlockCommand;
import dev.baton.cli.queues.QueueCommand;
import dev.baton.cli.registry.RoutesCommand;
import dev.baton.cli.schedules.CronCommand;
import dev.baton.cli.schedules.ScheduleCommand;
import dev.baton.cli.shards.ShardsCommand;
import dev.baton.cli.status.StatusCommand;
import dev.baton.cli.turns.TurnCommand;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.PositionalParamSpec;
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
        footer = {
            "%nExamples:",
            "  baton demo",
            "  baton server &",
            "  export BATON_CONNECT=127.0.0.1:2181",
            "  baton lock /locks/backup --timeout 30s -- ./backup.sh",
            "  baton status",
            "%n'baton COMMAND --help' tells more."
        })
public final class Baton {
    private static final List<Class<?>> COMMANDS = List.of(
            StatusCommand.class,
            LockCommand.class,
            KeysCommand.class,
            TurnCommand.class,
            ElectCommand.class,
            UnlockCommand.class,
            StepDownCommand.class,
            CronCommand.class,
            ScheduleCommand.class,
            ShardsCommand.class,
            QueueCommand.class,
            RoutesCommand.class,
            ServeCommand.class,
            ServerCommand.class,
            DemoCommand.class,
            CompletionCommand.class);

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
        // From Java 24, Netty's use of Unsafe puts four lines of warning ahead of each TLS connection.
        System.setProperty("io.netty.noUnsafe", "true");
        Signals.install();
        System.exit(new Baton().run(args));
    }

    static CommandLine commands() {
        return new Baton().parser(COMMANDS);
    }

    private int run(String[] args) {
        // The JVM has already replaced what it could not decode, so an item or a password would be silently wrong.
        if (Arrays.stream(args).anyMatch(arg -> arg.indexOf('\uFFFD') >= 0)) {
            return report(undecodable("An argument"));
        }
        for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
            if (variable.getKey().startsWith("BATON_") && variable.getValue().indexOf('\uFFFD') >= 0) {
                return report(undecodable(variable.getKey()));
            }
        }
        // Reading every command's annotations would slow each start, so only the one that is named is read.
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        return parser(named.isEmpty() ? COMMANDS : named).execute(args);
    }

    private static Failure undecodable(String what) {
        return Failure.usage(what + " is not text in this locale's encoding. Set LC_ALL=C.UTF-8");
    }

    private CommandLine parser(List<Class<?>> commands) {
        CommandLine parser = new CommandLine(this);
        commands.forEach(parser::addSubcommand);
        parser.getCommandSpec().version("baton " + Baton.class.getPackage().getImplementationVersion());
        styleHelp(parser);
        return parser.setExpandAtFiles(false)
                .registerConverter(Duration.class, Durations::parse)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler((error, args) -> reportUsage(error, args))
                .setExecutionExceptionHandler((error, command, parsed) -> report(error))
                .setExecutionStrategy(this::execute);
    }

    private static void styleHelp(CommandLine command) {
        command.getCommandSpec()
                .usageMessage()
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .longOptionsMaxWidth(28)
                .descriptionHeading("%n")
                .parameterListHeading("%n")
                .optionListHeading("%n")
                .commandListHeading("%nCommands:%n");
        command.getSubcommands().values().forEach(Baton::styleHelp);
    }

    private int execute(ParseResult parsed) {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
        refuseOptionsInsideCommand(parsed);
        return new CommandLine.RunLast().execute(parsed);
    }

    /** Without {@code --}, the -s of {@code baton lock /a ls -s} would be taken from ls and make the lock shared. */
    private static void refuseOptionsInsideCommand(ParseResult parsed) {
        List<String> args = parsed.originalArgs();
        for (CommandLine command : parsed.asCommandLineList()) {
            for (PositionalParamSpec parameter : command.getCommandSpec().positionalParameters()) {
                List<String> words = parameter.originalStringValues();
                List<String> lastArgs = args.subList(args.size() - words.size(), args.size());
                if (parameter.paramLabel().equals("COMMAND") && !lastArgs.equals(words)) {
                    throw new ParameterException(
                            command,
                            "It is unclear what belongs to " + Text.quote(words.get(0))
                                    + ". Write Baton's options first, then --, then the command");
                }
            }
        }
    }

    private int reportUsage(ParameterException error, String[] args) {
        // The parser's own message would repeat the secret.
        if (Arrays.stream(args)
                .takeWhile(arg -> !arg.equals("--"))
                .filter(arg -> error.getCommandLine().getCommandSpec().findOption(arg.split("=", 2)[0]) == null)
                .anyMatch(arg -> arg.matches("(?s)--[a-z-]*(password|token)(=.*)?"))) {
            return report(Failure.usage("No secret is an argument. Set its variable, such as BATON_PASSWORD,"
                    + " or use --credentials; a command's own options go after --"));
        }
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
                problem += ". Did you mean " + unmatched.getSuggestions().get(0) + "?";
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

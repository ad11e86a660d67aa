package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.common.Exit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class HelpTest {
    @Test
    void everyCommandsHelpHasAnExample() {
        assertThat(allOf(Baton.commands()))
                .hasSizeGreaterThan(20)
                .allSatisfy(command -> assertThat(command.getUsageMessage())
                        .containsPattern(
                                "(?s)Examples?:.*" + command.getCommandSpec().qualifiedName()));
    }

    @Test
    void theManualNamesEveryCommandOptionAndExitCode() throws Exception {
        String manual = Files.readString(Path.of("../docs/cli.md"));
        allOf(Baton.commands()).forEach(command -> {
            assertThat(manual).contains(command.getCommandSpec().qualifiedName());
            command.getCommandSpec()
                    .options()
                    .forEach(option -> assertThat(manual).contains(option.longestName()));
        });
        for (var code : Exit.class.getDeclaredFields()) {
            assertThat(manual).contains("| " + code.getInt(null) + " ");
        }
    }

    @Test
    void everyReleasedCommandStillTakesItsFlags() throws Exception {
        Map<String, Set<String>> flags = allOf(Baton.commands())
                .map(CommandLine::getCommandSpec)
                .collect(Collectors.toMap(
                        command -> command.qualifiedName(),
                        command -> command.optionsMap().keySet()));
        List<String> released = Files.readAllLines(Path.of("../released/commands.txt"));

        assertThat(released).isNotEmpty().allSatisfy(line -> {
            String[] commandAndFlags = line.split(": ", 2);
            assertThat(flags.get(commandAndFlags[0]))
                    .as(commandAndFlags[0])
                    .contains(commandAndFlags[1].split(" ", -1));
        });
    }

    private static Stream<CommandLine> allOf(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::allOf));
    }
}

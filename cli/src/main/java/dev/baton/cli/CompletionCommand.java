package dev.baton.cli;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Terminal;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print a completion script for bash and zsh.",
        footer = {"%nExample:", "  source <(baton completion)"})
final class CompletionCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        AutoComplete.bash("baton", Baton.commands()).replace('\t', ' ').lines().forEach(Terminal::say);
        return Exit.OK;
    }
}

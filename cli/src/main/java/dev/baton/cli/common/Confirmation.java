package dev.baton.cli.common;

import picocli.CommandLine.Option;

/** The option without which a destructive command only says what it would do. */
public final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Really do it.")
    boolean yes;

    public void require(String effect) {
        if (!yes) {
            throw Failure.usage("This would " + effect + ". Add --yes to go ahead");
        }
    }
}

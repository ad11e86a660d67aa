package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The launcher in a scratch project, where a script stands in for Maven and "builds" the real jar by copying it. */
class LauncherIT extends OnOneServer {
    @Test
    void buildsQuietlyOnlyWhenStaleAndRunsFromAnywhere() throws Exception {
        Path project = Files.createDirectory(directory.resolve("a project"));
        Path source = Files.createFile(
                Files.createDirectories(project.resolve("cli/src/main")).resolve("Source.java"));
        Path launcher = Files.copy(Path.of("../baton"), project.resolve("baton"));
        // It is run through sh: a process that another test is starting may still have the fresh copy open.
        assertThat(launcher).isExecutable();
        String link =
                Files.createSymbolicLink(directory.resolve("link"), launcher).toString();
        Path maven = Files.writeString(directory.resolve("maven"), """
                #!/bin/sh
                echo "$@" >> builds
                echo noise
                [ ! -e broken ] && mkdir -p cli/target/launcher && cp '%s' cli/target/launcher/baton.jar
                """.formatted(TestProcess.JAR));
        assertThat(maven.toFile().setExecutable(true)).isTrue();
        environment.put("MVN", maven.toString());

        assertThat(start(List.of("sh", link, "--version")).output()).startsWith("baton ");
        assertThat(start(List.of("sh", link, "--version")).output()).startsWith("baton ");
        assertThat(Files.readAllLines(project.resolve("builds")))
                .singleElement()
                .asString()
                .contains("-Dquick", "-Dbuild.folder=target/launcher");

        Files.createFile(project.resolve("broken"));
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(start(List.of("sh", link, "--version")).exits(1).err()).contains("noise", "The build failed");
    }
}

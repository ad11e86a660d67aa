package dev.baton.testkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** Stock ZooKeeper on loopback, as the main class of a {@link dev.baton.testkit.ChildJvm}. */
public final class ServerProcess {
    public static final String HOST = "127.0.0.1";

    private static final int ANSWER_MILLIS = 2000;

    /** Where one server reaches a member of its ensemble. */
    public record Peer(int quorumPort, int electionPort) {}

    private ServerProcess() {}

    /**
     * Prepares a server's directory, and returns its configuration file.
     *
     * @param peers all members, this one at {@code index}; with fewer than two the server stands alone
     * @param settings entries to add to the configuration
     */
    public static Path configure(
            Path directory, int index, int clientPort, List<Peer> peers, Map<String, String> settings)
            throws IOException {
        Properties config = new Properties();
        config.setProperty("dataDir", Files.createDirectories(directory).toString());
        config.setProperty("clientPortAddress", HOST);
        config.setProperty("clientPort", Integer.toString(clientPort));
        config.setProperty("initLimit", "40");
        config.setProperty("maxSessionTimeout", "60000");
        config.setProperty("maxClientCnxns", "0");
        config.setProperty("admin.enableServer", "false");
        config.setProperty("4lw.commands.whitelist", "srvr,mntr,wchp");
        config.putAll(settings);
        for (int i = 0; peers.size() > 1 && i < peers.size(); i++) {
            Peer peer = peers.get(i);
            config.setProperty("server." + (i + 1), HOST + ":" + peer.quorumPort() + ":" + peer.electionPort());
        }
        Files.writeString(directory.resolve("myid"), Integer.toString(index + 1));
        Path file = directory.resolve("zoo.cfg");
        try (OutputStream out = Files.newOutputStream(file)) {
            config.store(out, null);
        }
        return file;
    }

    /** The answer to a four-letter command, or no text if the server gives none in time. */
    public static String ask(int clientPort, String command) {
        try {
            return FourLetterWordMain.send4LetterWord(HOST, clientPort, command, false, ANSWER_MILLIS);
        } catch (IOException | X509Exception.SSLContextException e) {
            return "";
        }
    }

    public static void main(String[] configFile) {
        serve(configFile, line -> {});
    }

    /** Runs the server until standard input ends, which it does with the parent, even if that was killed. */
    public static void serve(String[] configFile, Consumer<String> onInput) {
        new Thread(() -> QuorumPeerMain.main(configFile), "zookeeper").start();
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(onInput);
        Runtime.getRuntime().halt(0);
    }
}

package dev.baton.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** A server's process: stock ZooKeeper, which also answers each line of input with its used heap. */
final class ServerMain {
    private ServerMain() {}

    public static void main(String[] configFile) {
        new Thread(() -> QuorumPeerMain.main(configFile), "zookeeper").start();
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(line -> System.out.println(Heap.usedAfterGc()));
        // The input ends when the benchmark does, even if it was killed.
        Runtime.getRuntime().halt(0);
    }
}

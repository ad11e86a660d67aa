package dev.baton.benchmarks;

import dev.baton.testkit.internal.ServerProcess;

/** A server's process: stock ZooKeeper, which also answers each line of input with its used heap. */
final class ServerMain {
    private ServerMain() {}

    public static void main(String[] configFile) {
        ServerProcess.serve(configFile, line -> System.out.println(Heap.usedAfterGc()));
    }
}

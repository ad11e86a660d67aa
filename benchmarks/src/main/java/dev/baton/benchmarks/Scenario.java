package dev.baton.benchmarks;

/** One named measurement of a suite. */
record Scenario(String name, Measurement measurement) {
    interface Measurement {
        /** Measures, and prints rows to the bench's report. */
        void run(String name, Bench bench) throws Exception;
    }
}

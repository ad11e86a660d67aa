package dev.baton.cli.demo;

/** Where the demo and its workers meet, below the demo's root. */
final class DemoPaths {
    static final String STOCK = "/stock";
    static final String LOCK = "/locks/stock";
    static final String TURNS = "/turns/deploy";
    static final String TURN_LOG = "/deployed";
    static final String ELECTION = "/elections/billing";
    static final String SCHEDULE = "/schedules/report";
    static final String SERVICES = "/services";
    static final String QUEUE = "/queues/invoices";

    private DemoPaths() {}
}

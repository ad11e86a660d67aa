package dev.baton.cli;

/** Where the demo and its workers meet. */
record DemoPaths(String root) {
    String stock() {
        return root + "/stock";
    }

    String lock() {
        return root + "/locks/stock";
    }

    String turns() {
        return root + "/turns/deploy";
    }

    String turnLog() {
        return root + "/deployed";
    }

    String election() {
        return root + "/elections/billing";
    }

    String services() {
        return root + "/services";
    }

    String queue() {
        return root + "/queues/invoices";
    }
}

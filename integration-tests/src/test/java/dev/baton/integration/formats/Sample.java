package dev.baton.integration.formats;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;
import java.time.Duration;

/** What the fixture's writer and its readers agree on. */
final class Sample {
    static final Duration WAIT = Duration.ofSeconds(30);
    static final Duration NEVER = Duration.ofHours(1);
    static final String ROOT = "/app";
    static final String CLIENT = "billing-1";

    static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders")
            .withRoutePath("/api/orders")
            .withAccessToken("sample-token")
            .withMetadata("Team", "shop");
    static final Endpoint PLAIN =
            Endpoint.of("orders-1.example", 8080).withWeight(3).withMetadata("zone", "eu");
    static final Endpoint DRAINING =
            Endpoint.of("orders-2.example", 8443).withSecure(true).withDraining(true);
    static final ServiceDescriptor ESCAPED = ServiceDescriptor.of("订单/eu 🚀");
    static final Endpoint PERMANENT = Endpoint.of("legacy.example", 80).withId("legacy/1");
    static final ServiceDescriptor BATCH = ServiceDescriptor.of("batch");
    static final Endpoint RENEWED = Endpoint.of("batch-1.example", 9000);
    static final Duration TTL = Duration.ofDays(7);

    private Sample() {}
}

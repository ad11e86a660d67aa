package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.cli.common.Exit;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Lifetime;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.SessionManager;
import org.junit.jupiter.api.Test;

class RoutesIT extends OnOneServer {
    @Test
    void anEndpointIsListedAndWatchedWhileItsCommandRuns() throws Exception {
        TestProcess watch = baton("routes watch PATH");
        environment.put("BATON_ACCESS_TOKEN", "s3cret");
        TestProcess service = baton(
                "routes register PATH orders orders-1:8080 --weight 3 --route-path /api/orders --metadata zone=eu -- sh -c",
                "echo up; cat; exit 5");
        service.awaitOutput("up");
        watch.awaitOutput("created orders: orders-1:8080\n");
        assertThat(RouteRegistry.of(SESSION, path)
                        .list(PATIENCE)
                        .get(0)
                        .descriptor()
                        .accessToken())
                .hasValue("s3cret");

        assertThat(baton("routes list PATH").output())
                .containsPattern("orders +registered +orders-1:8080 +orders-1:8080 +3 +/api/orders")
                .doesNotContain("s3cret");
        JsonNode routes = baton("routes list PATH --json").json();
        assertThat(routes.at("/0/endpoints/0/metadata/zone").asText()).isEqualTo("eu");
        assertThat(routes.toString()).doesNotContain("s3cret");

        service.exits(5);
        watch.awaitOutput("removed orders\n");
        assertThat(watch.signal("TERM").exits(143).err()).isEmpty();
    }

    @Test
    void removalsNeedConfirmation() throws Exception {
        try (SessionManager provider =
                SessionManager.builder(SERVER.connectString()).build()) {
            RouteRegistry permanent = RouteRegistry.builder(provider, path)
                    .lifetime(Lifetime.permanent())
                    .build();
            permanent.register(ServiceDescriptor.of("orders"), Endpoint.of("::1", 80), PATIENCE);
            permanent.register(ServiceDescriptor.of("users"), Endpoint.of("::1", 80), PATIENCE);
            permanent.register(ServiceDescriptor.of("users"), Endpoint.of("other", 80), PATIENCE);
        }
        assertThat(baton("routes clear PATH").error(Exit.USAGE)).contains("remove every instance", "--yes");
        assertThat(baton("routes remove-address PATH [::1]:80").error(Exit.USAGE))
                .contains("--yes");
        assertThat(baton("routes remove-address PATH [::1]:80 --yes").output()).isEqualTo("Removed 2 instances\n");
        assertThat(baton("routes clear PATH --yes --json").output()).isEqualTo("{\"removed\":1}\n");
        assertThat(RouteRegistry.of(SESSION, path).list(PATIENCE)).isEmpty();
    }
}

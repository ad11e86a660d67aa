package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.baton.locks.FairLock;
import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteReplica;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServeIT extends OnOneServer {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private URI site;

    @Test
    void feedsAReplicaByLongPollingAndBoundsTheWaiting() throws Exception {
        RouteRegistry registry = RouteRegistry.of(SESSION, path);
        ServiceDescriptor orders = ServiceDescriptor.of("orders").withAccessToken("s3cret");
        keep(registry.register(orders, Endpoint.of("one", 80), PATIENCE));
        serve("--registry PATH --max-waiting 2");
        RouteReplica replica = RouteReplica.empty();
        String snapshot = get("/routes").body();
        assertThat(snapshot).doesNotContain("s3cret");
        assertThat(replica.apply(RouteDelta.fromJson(snapshot))).isTrue();

        String delta = "/routes/delta?cursor=" + replica.cursor();
        assertThat(RouteDelta.fromJson(get(delta).body()).changes()).isEmpty();
        assertThat(RouteDelta.fromJson(get(delta + "&wait=100ms").body()).changes())
                .isEmpty();
        assertThat(RouteDelta.fromJson(
                                get("/routes/delta?cursor=foreign&wait=1m").body())
                        .isFullSnapshot())
                .isTrue();

        List<CompletableFuture<HttpResponse<String>>> polls = new ArrayList<>(
                Stream.generate(() -> send("GET", delta + "&wait=1m")).limit(3).toList());
        eventually(() -> polls.stream().anyMatch(CompletableFuture::isDone));
        CompletableFuture<HttpResponse<String>> refused =
                polls.stream().filter(CompletableFuture::isDone).findAny().orElseThrow();
        polls.removeIf(CompletableFuture::isDone);
        assertThat(polls).hasSize(2);
        assertThat(refused.get().statusCode()).isEqualTo(429);
        assertThat(get("/health").statusCode()).isEqualTo(200);
        assertThat(polls).noneMatch(CompletableFuture::isDone);

        keep(registry.register(orders, Endpoint.of("two", 80), PATIENCE));
        assertThat(polls.get(1).get().body()).isEqualTo(polls.get(0).get().body());
        assertThat(replica.apply(RouteDelta.fromJson(polls.get(0).get().body())))
                .isTrue();
        assertThat(replica.route("orders").orElseThrow().endpoints())
                .extracting(Endpoint::host)
                .containsExactly("one", "two");
        assertThat(get("/routes/delta?wait=50ms&cursor=" + replica.cursor()).statusCode())
                .isEqualTo(200);
    }

    @Test
    void abandonedLongPollsDoNotUseUpTheServer() throws Exception {
        serve("--registry PATH");
        String delta = "/routes/delta?cursor="
                + RouteDelta.fromJson(get("/routes").body()).cursor();
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < 200; i++) {
                try (Socket socket = new Socket(site.getHost(), site.getPort())) {
                    socket.getOutputStream()
                            .write(("GET " + delta + "&wait=300ms HTTP/1.1\r\nHost: localhost\r\n\r\n")
                                    .getBytes(UTF_8));
                }
            }
            // This one outlasts the others, so by its end the server has tried to answer them.
            assertThat(get(delta + "&wait=500ms").statusCode()).isIn(200, 429);
            assertThat(get("/health").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void refusesBadRequestsWithAReason() throws Exception {
        serve("--registry PATH");
        assertRefused(get("/routes/delta"), 400, "cursor is missing");
        assertRefused(get("/routes/delta?cursor=&wait=soon"), 400, "not a duration");
        assertRefused(get("/routes/delta?cursor=&wait=2m"), 400, "at most 60 s");
        assertRefused(get("/routes/delta?cursor=a&cursor=b"), 400, "twice");
        assertRefused(get("/routes?cursor=a"), 400, "Unknown parameter");
        assertRefused(get("/routes/delta?cursor=" + "x".repeat(3000)), 414, "longer than");
        assertRefused(get("/nothing"), 404, "/routes/delta");
        assertRefused(send("DELETE", "/routes").get(), 405, "read-only");
        assertThat(send("HEAD", "/health").get().statusCode()).isEqualTo(200);
        try (Socket socket = new Socket(site.getHost(), site.getPort())) {
            socket.getOutputStream()
                    .write("GET /routes HTTP/1.1\r\nHost: shop.example\r\nConnection: close\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403")
                    .contains("only to localhost");
        }
    }

    @Test
    void healthAndMetricsFollowTheConnectionAndRoutesOutliveIt() throws Exception {
        keep(RouteRegistry.of(SESSION, path)
                .register(ServiceDescriptor.of("orders"), Endpoint.of("one", 80), PATIENCE));
        Link link = keep(SERVER.newLink());
        serve("--registry PATH -c " + link.connectString());
        assertThat(get("/health").body())
                .isEqualTo("{\"status\":\"up\",\"session\":\"connected\",\"routesStaleMillis\":0}");
        assertThat(get("/metrics").body()).containsPattern("baton_session_state\\{.*state=\"connected\"} 1");
        assertThat(get("/status").body()).contains("\"address\":\"one:80\"");

        link.cut();
        eventually(() -> get("/health").statusCode() == 503);
        eventually(() ->
                get("/routes").headers().firstValueAsLong("Baton-Stale-Millis").orElseThrow() > 0);
        assertThat(get("/routes").body()).contains("one:80");
        assertRefused(get("/status"), 503, "Cut off");
        assertThat(get("/").body()).contains("last known state", "one:80");

        link.heal();
        eventually(() -> get("/health").statusCode() == 200);
    }

    @Test
    void stillAnswersEveryReleasedRoute() throws Exception {
        List<String> released = Files.readAllLines(Path.of("../released/http-routes.txt"));
        serve("--registry PATH");

        assertThat(released)
                .isNotEmpty()
                .allSatisfy(target ->
                        assertThat(get(target).statusCode()).as(target).isEqualTo(200));
    }

    /** Also leaves target/status-page.png, which is the picture in the docs. */
    @Test
    void thePageIsLiveAndKeepsTextAsText() throws Exception {
        String program = tool("chromium", "chromium-browser", "google-chrome");
        LocalZooKeeper own = keep(LocalZooKeeper.start());
        Shop shop = keep(new Shop(own.connectString(), ""));
        TestProcess server = baton("serve --port 0 --connect-timeout=1m -c " + own.connectString());
        Browser browser = keep(new Browser(program, directory));
        String url = server.awaitOutput("(http://127\\.0\\.0\\.1:\\d+/) ");
        browser.open(url);
        eventually(() -> browser.text().contains("/locks/stock exclusive holding checkout-1"));
        assertThat(browser.text())
                .contains(
                        "/elections/billing master billing-1",
                        "/queues/mail 42 0 1 1",
                        "orders draining orders-2:8080",
                        "waiting us-east");
        assertThat(browser.evaluate("getComputedStyle(document.querySelector('table')).borderCollapse"))
                .isEqualTo("collapse");
        Files.write(TestProcess.JAR.resolveSibling("status-page.png"), browser.screenshot());

        String markup = "<img src=x onerror=document.title=1><b>&amp;</b>";
        FairLock.of(shop.session, "/locks/<i>odd").withLabel(markup).acquire(PATIENCE);
        shop.stockHold.close();
        eventually(() -> browser.text().contains("holding checkout-2"));
        assertThat(browser.text()).contains("/locks/<i>odd exclusive holding " + markup);
        assertThat(browser.evaluate("document.querySelectorAll('img, b, i').length"))
                .isEqualTo("0");
        assertThat(browser.evaluate("document.documentElement.outerHTML")).doesNotContain(Shop.ACCESS_TOKEN);
        assertThat(browser.evaluate("performance.getEntriesByType('resource').map(each => each.name).join('\\n')")
                        .lines())
                .isNotEmpty()
                .allMatch(name -> name.startsWith(url));

        assertThat(server.signal("TERM").exits(143).err()).isEmpty();
        eventually(() -> browser.text().contains("does not answer"));
    }

    private void serve(String options) throws Exception {
        site = URI.create(baton("serve PATH --port 0 " + options).awaitOutput("(http://127\\.0\\.0\\.1:\\d+/) "));
    }

    private HttpResponse<String> get(String target) throws Exception {
        return send("GET", target).get();
    }

    private CompletableFuture<HttpResponse<String>> send(String method, String target) {
        HttpRequest request = HttpRequest.newBuilder(site.resolve(target))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(PATIENCE)
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }

    private static void assertRefused(HttpResponse<String> response, int status, String reason) throws IOException {
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(new JsonMapper().readTree(response.body()).path("error").asText())
                .contains(reason);
    }
}

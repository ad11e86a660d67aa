package dev.baton.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.baton.cli.common.JsonOutput;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One tab of a headless Chromium, driven over its DevTools protocol. */
final class Browser implements AutoCloseable, WebSocket.Listener {
    private final JsonMapper json = new JsonMapper();
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private final StringBuilder partial = new StringBuilder();
    private final Path profile;
    private final TestProcess process;
    private WebSocket socket;
    private int lastId;

    Browser(String program, Path directory) throws IOException {
        profile = Files.createDirectory(directory.resolve("profile"));
        List<String> command = new ArrayList<>(List.of(
                program,
                "--headless",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-extensions",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + profile,
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            // Chromium's sandbox refuses to start as root.
            command.add("--no-sandbox");
        }
        process = new TestProcess(directory, Map.of("TMPDIR", directory.toString()), command);
    }

    void open(String url) throws Exception {
        Path portFile = profile.resolve("DevToolsActivePort");
        OnOneServer.eventually(() -> {
            assertThat(process.isAlive()).as("running: %s", process).isTrue();
            return Files.exists(portFile) && Files.readAllLines(portFile).size() > 1;
        });
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        URI newTab =
                URI.create("http://127.0.0.1:" + Files.readAllLines(portFile).get(0) + "/json/new");
        String tab = http.send(
                        HttpRequest.newBuilder(newTab)
                                .PUT(HttpRequest.BodyPublishers.noBody())
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
        socket = http.newWebSocketBuilder()
                .buildAsync(
                        URI.create(
                                json.readTree(tab).path("webSocketDebuggerUrl").asText()),
                        this)
                .get();
        call(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 1100, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        call("Page.navigate", Map.of("url", url));
        OnOneServer.eventually(
                () -> evaluate("location.href + document.readyState").equals(url + "complete"));
    }

    /** What a reader sees, with each run of white space as one space. */
    String text() throws Exception {
        return evaluate("document.body.innerText").replaceAll("\\s+", " ");
    }

    String evaluate(String expression) throws Exception {
        return call("Runtime.evaluate", Map.of("expression", expression))
                .at("/result/value")
                .asText();
    }

    byte[] screenshot() throws Exception {
        return Base64.getDecoder()
                .decode(call("Page.captureScreenshot", Map.of()).path("data").asText());
    }

    private JsonNode call(String method, Map<String, Object> parameters) throws Exception {
        socket.sendText(JsonOutput.of(Map.of("id", ++lastId, "method", method, "params", parameters)), true)
                .get();
        while (true) {
            JsonNode message = json.readTree(
                    requireNonNull(messages.poll(TestProcess.PATIENCE.toSeconds(), TimeUnit.SECONDS), method));
            if (message.path("id").asInt() == lastId) {
                assertThat(message.has("error")).as("%s", message).isFalse();
                return message.path("result");
            }
        }
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence data, boolean last) {
        partial.append(data);
        if (last) {
            messages.add(partial.toString());
            partial.setLength(0);
        }
        from.request(1);
        return null;
    }

    @Override
    public void close() {
        process.close();
    }
}

package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.session.BatonException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;

/** A client on the released jars, which takes commands on standard input. It may use only what that release had. */
final class ReleasedWorker {
    private static final Duration LONG = Duration.ofSeconds(45);

    private ReleasedWorker() {}

    public static void main(String[] uri) throws Exception {
        System.out.println(
                "from " + RedisStore.class.getProtectionDomain().getCodeSource().getLocation());
        WorkQueue<String> queue = RedisStore.server(uri[0])
                .claimTimeout(Duration.ofSeconds(5))
                .build()
                .workQueue("jobs", Codec.utf8())
                .build();
        QueueConsumer consumer = null;
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            try {
                if (line.equals("consume")) {
                    consumer = queue.consume(
                            1, delivery -> System.out.println("handled " + delivery.item() + "#" + delivery.attempt()));
                    consumer.whenStopped().whenComplete((none, error) -> System.out.println("stopped " + error));
                } else if (line.equals("close")) {
                    consumer.close();
                } else if (line.equals("letters")) {
                    System.out.println(
                            "done " + queue.deadLetters().list(10, LONG).size());
                } else {
                    System.out.println("done "
                            + queue.put(
                                    line, PutOptions.ofDelay(Duration.ofDays(line.equals("delayed") ? 1 : 0)), LONG));
                }
            } catch (BatonException e) {
                System.out.println("done " + e);
            }
        }
        System.exit(0);
    }
}

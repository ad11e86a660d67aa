package dev.baton.example.orders;

import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import dev.baton.spring.Queues;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

@RestController
class Api {
    private final Work work;
    private final Database database;
    private final WorkQueue<Work.Mail> mail;
    private final RestClient restClient;

    Api(Work work, Database database, Queues queues, RestClient.Builder restClient) {
        this.work = work;
        this.database = database;
        this.mail = queues.get("mail", Work.Mail.class);
        this.restClient = restClient.build();
    }

    /** Safe to repeat, on any instance: the order is shipped once, and its mail is queued once. */
    @PutMapping("/orders/{id}")
    Work.Mail order(@PathVariable long id, @RequestParam int item) throws InterruptedException {
        Integer price = restClient
                .get()
                .uri("http://stock/items/{item}", item)
                .retrieve()
                .body(Integer.class);
        work.ship(new Work.Order(id, item));
        Work.Mail receipt = new Work.Mail(id, "Shipped, for " + price + " cents");
        mail.put(receipt, PutOptions.NONE.withDeduplicationId("order-" + id), Duration.ofSeconds(5));
        return receipt;
    }

    @GetMapping("/items/{item}")
    ResponseEntity<Integer> price(@PathVariable int item) {
        return ResponseEntity.of(database.priceOf(item));
    }

    @ExceptionHandler(HttpClientErrorException.NotFound.class)
    ResponseEntity<String> unknownItem() {
        return ResponseEntity.badRequest().body("There is no such item");
    }

    @GetMapping("/journal")
    List<Map<String, Object>> journal() {
        return database.summary();
    }
}

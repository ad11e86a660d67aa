package dev.baton.example.orders;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

@Repository
class Database {
    private final JdbcClient jdbc;

    Database(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    void take(Work.Order order, long token) {
        fence(order.id(), token);
        int shipped = jdbc.sql("select count(*) from journal where work = 'shipment' and subject = ?")
                .param(String.valueOf(order.id()))
                .query(Integer.class)
                .single();
        if (shipped == 0) {
            jdbc.sql("update stock set remaining = remaining - 1 where item = ?")
                    .param(order.item())
                    .update();
            note("shipment", order.id(), token);
        }
    }

    /** Refuses a holder that was paused and has been overtaken, even if it does not know yet. */
    private void fence(long order, long token) {
        String sql = """
                merge into fences using dual on order_id = :order
                when matched and token <= :token then update set token = :token
                when not matched then insert values (:order, :token)""";
        if (jdbc.sql(sql).param("order", order).param("token", token).update() == 0) {
            throw new IllegalStateException("Order " + order + " has had a later holder than " + token);
        }
    }

    Optional<Integer> priceOf(int item) {
        return jdbc.sql("select price from stock where item = ?")
                .param(item)
                .query(Integer.class)
                .optional();
    }

    /** The number is a token or an attempt. */
    void note(String work, Object subject, long number) {
        jdbc.sql("insert into journal (work, subject, number, pid) values (?, ?, ?, ?)")
                .params(
                        work,
                        subject.toString(),
                        number,
                        ProcessHandle.current().pid())
                .update();
    }

    List<Map<String, Object>> summary() {
        return jdbc.sql("select work, pid, count(*) as done from journal group by work, pid")
                .query()
                .listOfRows();
    }
}

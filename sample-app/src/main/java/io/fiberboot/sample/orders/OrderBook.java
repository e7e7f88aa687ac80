package io.fiberboot.sample.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The work itself. It is ordinary blocking code, and knows nothing of fibers. */
@Component
public class OrderBook {
    private static final int PAGE_SIZE = 400;

    /** A sleep of this length stands for a call to another service. */
    private static final Duration ROUND_TRIP = Duration.ofMillis(1);

    record Product(String name, long priceCents) {}

    record Line(long id, String product, int quantity, long totalCents) {
        String toCsv() {
            return id + "," + product + "," + quantity + "," + totalCents + "\n";
        }
    }

    private final JdbcClient jdbc;

    public OrderBook(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Looks up a price, and waits for one round trip as if to ask the warehouse. */
    public Quote quote(int product, int quantity) throws InterruptedException {
        Product found = jdbc.sql("select name, price_cents from product where id = ?")
                .param(product)
                .query(Product.class)
                .optional()
                .orElseThrow(() -> new NotFoundException("There is no product " + product + "."));
        Thread.sleep(ROUND_TRIP);
        return new Quote(found.name(), quantity, found.priceCents() * quantity);
    }

    /** Reads and compresses a customer's orders page by page, and waits after each as if to upload it. */
    @Transactional(readOnly = true)
    public Export export(int customer) throws InterruptedException {
        int rows = 0;
        int bytes = 0;
        for (List<Line> page = page(customer, 0);
                !page.isEmpty();
                page = page(customer, page.getLast().id())) {
            rows += page.size();
            bytes += compress(page).length;
            Thread.sleep(ROUND_TRIP);
        }
        return new Export(customer, rows, bytes);
    }

    /** Makes the label of an order. */
    public Label label(Shipment shipment) {
        return jdbc.sql(
                        "select customer, quantity || ' x ' || name from orders o join product p on p.id = product where o.id = ?")
                .param(shipment.order())
                .query((row, _) -> new Label(shipment.order(), row.getInt(1), row.getString(2), shipment.pickup()))
                .optional()
                .orElseThrow(() -> new NotFoundException("There is no order " + shipment.order() + "."));
    }

    /** Adds up all orders by product, the best seller first. */
    public List<Revenue> revenue() {
        return jdbc.sql("""
                        select name as product, sum(quantity * price_cents) as total_cents
                        from orders o join product p on p.id = o.product
                        group by name order by total_cents desc
                        """).query(Revenue.class).list();
    }

    private List<Line> page(int customer, long after) {
        return jdbc.sql("""
                        select o.id, name, quantity, quantity * price_cents
                        from orders o left join product p on p.id = product
                        where customer = ? and o.id > ? order by customer, o.id limit ?
                        """)
                .params(customer, after, PAGE_SIZE)
                .query((row, _) -> new Line(row.getLong(1), row.getString(2), row.getInt(3), row.getLong(4)))
                .list();
    }

    private static byte[] compress(List<Line> page) {
        StringBuilder csv = new StringBuilder();
        page.forEach(line -> csv.append(line.toCsv()));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(bytes)) {
            zip.write(csv.toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}

package io.fiberboot.sample.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The work itself. It is ordinary blocking code, and knows nothing of fibers. */
@Component
public class OrderBook {
    /** How long {@link #track} holds its connection. */
    public static final Duration COURIER_CALL = Duration.ofMillis(250);

    private static final int PAGE_SIZE = 400;
    private static final int FORECAST_PAGES = 150;

    // Sleeps of these lengths stand for calls to other services.
    private static final Duration WAREHOUSE_CALL = Duration.ofMillis(1);
    private static final Duration UPLOAD_CALL = Duration.ofMillis(5);
    private static final Duration ARCHIVE_CALL = Duration.ofMillis(200);

    record Line(long id, String product, int quantity, long totalCents) {
        String toCsv() {
            return id + "," + product + "," + quantity + "," + totalCents + "\n";
        }
    }

    private final JdbcClient jdbc;

    public OrderBook(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Looks up a product. */
    public Product product(int id) {
        return jdbc.sql("select name, price_cents from product where id = ?")
                .param(id)
                .query(Product.class)
                .optional()
                .orElseThrow(() -> new NotFoundException("There is no product " + id + "."));
    }

    /** Looks up a price, and waits as if to ask the warehouse. */
    public Quote quote(int product, int quantity) throws InterruptedException {
        Product found = product(product);
        Thread.sleep(WAREHOUSE_CALL);
        return new Quote(found.name(), quantity, found.priceCents() * quantity);
    }

    /** Looks up an order, and keeps the connection while it waits as if to ask the courier. */
    @Transactional(readOnly = true)
    public Parcel track(long order) throws InterruptedException {
        int customer = jdbc.sql("select customer from orders where id = ?")
                .param(order)
                .query(Integer.class)
                .optional()
                .orElseThrow(() -> new NotFoundException("There is no order " + order + "."));
        Thread.sleep(COURIER_CALL);
        return new Parcel(order, customer, "On its way");
    }

    /** Makes up a forecast from its id, and compresses it. This never blocks or yields. */
    public Report report(long id) {
        SplittableRandom random = new SplittableRandom(id);
        int bytes = 0;
        for (int page = 0; page < FORECAST_PAGES; page++) {
            bytes += compress(forecast(random, (long) page * PAGE_SIZE)).length;
        }
        return new Report(id, FORECAST_PAGES * PAGE_SIZE, bytes);
    }

    /** Computes a customer's forecast. */
    public Export exportForecast(int customer) {
        Report report = report(customer);
        return new Export(customer, report.rows(), report.bytes());
    }

    /** Waits as if for an archive service, which has nothing on any customer. */
    public Export exportArchive(int customer) throws InterruptedException {
        Thread.sleep(ARCHIVE_CALL);
        return new Export(customer, 0, 0);
    }

    /** Reads and compresses a customer's orders page by page, and waits after each as if to upload it. */
    @Transactional(readOnly = true)
    public Export exportOrders(int customer) throws InterruptedException {
        int rows = 0;
        int bytes = 0;
        for (List<Line> page = page(customer, 0);
                !page.isEmpty();
                page = page(customer, page.getLast().id())) {
            rows += page.size();
            bytes += compress(page).length;
            Thread.sleep(UPLOAD_CALL);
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

    private static List<Line> forecast(SplittableRandom random, long firstId) {
        return LongStream.range(firstId, firstId + PAGE_SIZE)
                .mapToObj(id -> new Line(id, "Anvil", random.nextInt(1, 8), random.nextLong(100_000)))
                .toList();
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

package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.boot.test.context.SpringBootTest.WebEnvironment.RANDOM_PORT;

import io.fiberboot.sample.orders.OrderBook;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.test.annotation.DirtiesContext;

/** The sample needs only a URL to run on PostgreSQL. The schema keeps it apart from other tests of that server. */
@SpringBootTest(
        webEnvironment = RANDOM_PORT,
        properties = {
            "spring.datasource.url=${FIBER_POSTGRES_URL}&currentSchema=sample",
            "spring.datasource.hikari.connection-init-sql=create schema if not exists sample"
        })
@EnabledIfEnvironmentVariable(named = "FIBER_POSTGRES_URL", matches = ".+")
@DirtiesContext
class PostgresTest {
    @Test
    void everyQueryWorksAlsoAfterASecondStart(
            @Value("${local.server.port}") int port, @Autowired DataSource database, @Autowired OrderBook book)
            throws Exception {
        new ResourceDatabasePopulator(new ClassPathResource("schema.sql"), new ClassPathResource("data.sql"))
                .execute(database);
        Client client = Client.onPort(port);

        assertThat(client.get("quotes?product=2&quantity=3").<Integer>read("totalCents"))
                .isEqualTo(13650);
        assertThat(client.json(200, "POST", "labels?order=8&pickup=2030-01-01T09:00:00Z")
                        .<String>read("contents"))
                .isEqualTo("2 x Anvil");
        assertThat(client.get("revenue").<List<String>>read("[*].product"))
                .containsExactly("Anvil", "Bellows", "Tongs", "Chisel");
        assertThat(client.get("parcels/8").<Integer>read("customer")).isEqualTo(4);
        assertThat(book.exportOrders(1).rows()).isEqualTo(4000);
    }
}

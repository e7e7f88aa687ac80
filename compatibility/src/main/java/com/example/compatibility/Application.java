package com.example.compatibility;

import io.fiberboot.fiber.Fiber;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.MDC;
import org.springframework.aot.AotDetector;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.client.RestClient;

/** Prints what it sees, for the script {@code run} to compare with what it should have seen. */
@SpringBootApplication
@EnableAsync
@EnableResilientMethods
public class Application {

    public static void main(String[] arguments) throws Exception {
        ConfigurableApplicationContext context = SpringApplication.run(Application.class, arguments);
        Jobs jobs = context.getBean(Jobs.class);
        JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

        show("boot", SpringBootVersion.getVersion());
        show("aot", AotDetector.useGeneratedArtifacts());
        show("order", order(jobs));
        MDC.put("request", "r1");
        show("mdc", jobs.run("bulk", () -> MDC.get("request")).get());
        show("loader", jobs.run("bulk", Application::findsOwnClass).get());
        show("retried", retried(jobs));
        show("cancelled", cancelled(jobs));
        show("rows", jdbc.queryForObject("select count(*) from item", Integer.class));
        show("record", context.getBean(Locator.class).locate().get());
        show("executor", jobs.asyncOnFibers().get());
        show("async", jobs.plainAsync().get());
        String port = context.getEnvironment().getProperty("local.server.port");
        show("request", RestClient.create("http://127.0.0.1:" + port).get().uri("/report").retrieve().body(String.class));
        context.close();
    }

    /** Queues three calls while the only carrier is busy. */
    private static List<String> order(Jobs jobs) throws Exception {
        List<String> order = new CopyOnWriteArrayList<>();
        CountDownLatch busy = new CountDownLatch(1);
        AtomicBoolean queued = new AtomicBoolean();
        jobs.run("bulk", () -> {
            busy.countDown();
            while (!queued.get()) {
                Thread.onSpinWait();
            }
            return null;
        });
        busy.await();
        Fiber<Boolean> bulk = jobs.run("bulk", () -> order.add("bulk"));
        jobs.run("bulk", () -> order.add("promoted")).properties().setPriority(5);
        jobs.run("urgent", () -> order.add("urgent"));
        queued.set(true);
        bulk.get();
        return order;
    }

    private static boolean findsOwnClass() throws ClassNotFoundException {
        return Thread.currentThread().getContextClassLoader().loadClass(Jobs.class.getName()) == Jobs.class;
    }

    private static String retried(Jobs jobs) throws Exception {
        AtomicInteger attempts = new AtomicInteger();
        Fiber<String> export = jobs.export(() -> {
            if (attempts.incrementAndGet() == 1) {
                throw new IllegalArgumentException("first attempt");
            }
            return "attempt " + attempts + " on " + Jobs.where();
        });
        return export.get();
    }

    private static boolean cancelled(Jobs jobs) throws Exception {
        CountDownLatch inserted = new CountDownLatch(1);
        Fiber<Void> export = jobs.export(() -> {
            inserted.countDown();
            new CountDownLatch(1).await();
            return null;
        });
        inserted.await();
        boolean cancelled = export.cancel(true);
        export.terminated().get();
        return cancelled;
    }

    private static void show(String name, Object value) {
        System.out.println("> " + name + ": " + value);
    }
}

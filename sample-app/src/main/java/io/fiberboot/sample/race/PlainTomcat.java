package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.OrderBook;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.ValveBase;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.springframework.util.FileSystemUtils;

/** The control of an overload: a second Tomcat, with its usual 200 threads, that tracks a parcel at each request. */
final class PlainTomcat implements AutoCloseable {
    private final Path directory = Files.createTempDirectory("plain-tomcat");
    private final Tomcat tomcat = new Tomcat();

    /** Starts it on a free port of the loopback interface. */
    PlainTomcat(OrderBook orders, long order) throws IOException, LifecycleException {
        tomcat.setBaseDir(directory.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        // A servlet would come with a class loader, which the pool's threads would keep after this has stopped.
        tomcat.getHost().getPipeline().addValve(new ValveBase() {
            @Override
            public void invoke(Request request, Response response) throws IOException, ServletException {
                try {
                    response.getWriter().print(orders.track(order));
                } catch (InterruptedException e) {
                    throw new ServletException(e);
                }
            }
        });
        tomcat.start();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/");
    }

    /** Returns how many requests it has yet to finish, whether or not their clients are still there. */
    int backlog() {
        return ((ThreadPoolExecutor) tomcat.getConnector().getProtocolHandler().getExecutor()).getSubmittedCount();
    }

    @Override
    public void close() throws IOException, LifecycleException {
        tomcat.stop();
        tomcat.destroy();
        FileSystemUtils.deleteRecursively(directory);
    }
}

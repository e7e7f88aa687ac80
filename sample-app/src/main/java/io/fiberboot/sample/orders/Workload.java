package io.fiberboot.sample.orders;

/** What an export spends its time on. */
public enum Workload {
    /** Keeps a processor busy for about 50 ms. */
    COMPUTE,
    /** Holds a connection for about 50 ms. */
    QUERY,
    /** Waits 200 ms for another service, and holds nothing meanwhile. */
    WAIT;

    /** Makes an export of this kind on the calling thread. */
    public Export export(OrderBook orders, int customer) throws InterruptedException {
        return switch (this) {
            case COMPUTE -> orders.exportForecast(customer);
            case QUERY -> orders.exportOrders(customer);
            case WAIT -> orders.exportArchive(customer);
        };
    }
}

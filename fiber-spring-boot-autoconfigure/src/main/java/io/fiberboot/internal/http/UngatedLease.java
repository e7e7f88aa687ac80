package io.fiberboot.internal.http;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.io.ConnectionEndpoint;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.util.Timeout;

/** A lease that passes no gate. Its connection still keeps the {@link PeerHeaders} from other hosts. */
record UngatedLease(LeaseRequest atPool, Peers peers) implements LeaseRequest {
    @Override
    public ConnectionEndpoint get(Timeout timeout) throws InterruptedException, ExecutionException, TimeoutException {
        return new GatedEndpoint(atPool.get(timeout), peers, () -> {});
    }

    @Override
    public boolean cancel() {
        return atPool.cancel();
    }
}

package io.fiberboot.benchmarks.service;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limiter.AbstractPartitionedLimiter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.web.filter.OncePerRequestFilter;

/** Netflix's limiter, which promises nine tenths of its limit to requests that are not under {@code /bulk}. */
@ConditionalOnProperty("adaptive-limit")
public final class AdaptiveLimit extends OncePerRequestFilter {
    /** In place of the default minimum of 20, which is too many for two cores. */
    public static final int SMALL_MINIMUM = 2;

    private volatile Limiter<String> limiter = limiter(0);

    /** Forgets what the limiter has learned. It begins at the minimum, and 0 stands for its defaults. */
    public void restart(int minimum) {
        limiter = limiter(minimum);
    }

    private static Limiter<String> limiter(int minimum) {
        Gradient2Limit.Builder limit = Gradient2Limit.newBuilder();
        return new Partitions()
                .limit((minimum == 0 ? limit : limit.minLimit(minimum).initialLimit(minimum)).build())
                .partitionResolver(path -> path.startsWith("/bulk") ? "bulk" : "live")
                .partition("live", 0.9)
                .partition("bulk", 0.1)
                .build();
    }

    private static final class Partitions extends AbstractPartitionedLimiter.Builder<Partitions, String> {
        @Override
        protected Partitions self() {
            return this;
        }
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Limiter.Listener listener = limiter.acquire(request.getRequestURI()).orElse(null);
        if (listener == null) {
            response.setStatus(429);
            return;
        }
        try {
            chain.doFilter(request, response);
        } finally {
            listener.onSuccess();
        }
    }
}

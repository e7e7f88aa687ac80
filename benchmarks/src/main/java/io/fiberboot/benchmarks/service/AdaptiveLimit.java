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

/** Netflix's limiter with its defaults, which promises nine tenths of its limit to quotes and probes. */
@ConditionalOnProperty("adaptive-limit")
final class AdaptiveLimit extends OncePerRequestFilter {
    private final Limiter<String> limiter = new Partitions()
            .limit(Gradient2Limit.newDefault())
            .partitionResolver(path -> path.startsWith("/reports") ? "bulk" : "live")
            .partition("live", 0.9)
            .partition("bulk", 0.1)
            .build();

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

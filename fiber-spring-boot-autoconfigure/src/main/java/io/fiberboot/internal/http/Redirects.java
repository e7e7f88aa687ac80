package io.fiberboot.internal.http;

import io.fiberboot.internal.concurrent.Log;
import java.lang.reflect.Field;
import java.net.HttpURLConnection;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * What a client would do with the {@link PeerHeaders} if it were redirected. Spring has no getters that lead from a request
 * to its client, so this reads fields. If one is renamed, the answer is {@link #UNKNOWN} and nothing is sent.
 */
enum Redirects {
    /** It follows none, or the starter sees each. */
    SAFE,
    /** It follows them, with all headers. */
    COPIED,
    UNKNOWN;

    /** A request or factory of the starter's, whose client has been told to follow no redirect. */
    interface Supervised {
        /** Returns that client, which a customizer may have told otherwise. */
        Object unredirected();
    }

    private static final List<String> LIBRARIES =
            List.of("org.springframework.http.", "org.apache.hc.", "org.eclipse.jetty.", "reactor.netty.");

    /** The settings, and then the fields that lead toward them. */
    private static final List<String> FIELDS = List.of(
            "followRedirectPredicate",
            "followRedirects",
            "connManager",
            "httpClient",
            "requestFactory",
            "jettyRequest",
            "request",
            "delegate",
            "connection",
            "config");

    private static final ClassValue<Optional<Field>> NEXT = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
            return FIELDS.stream()
                    .flatMap(name -> Stream.ofNullable(ReflectionUtils.findField(type, name)))
                    .filter(field -> LIBRARIES.stream()
                            .anyMatch(field.getDeclaringClass().getName()::startsWith))
                    .filter(Field::trySetAccessible)
                    .findFirst();
        }
    };

    private static final AtomicBoolean WARNED = new AtomicBoolean();

    /** Tells whether a request to a peer may have the headers, and warns the first time that one may not. */
    static boolean allowHeaders(Object request, String peer) {
        boolean isSafe = of(request) == SAFE;
        if (!isSafe && !WARNED.getAndSet(true)) {
            Log.warn("A call to " + peer + " carries no priority or deadline, because its client might copy them to "
                    + "another host in a redirect. Keep Spring Boot's request factory or connector, turn the client's "
                    + "redirects off, or give Apache HttpClient a pool from FiberHttp.prioritize.");
        }
        return isSafe;
    }

    /** Takes a request, a request factory, a connector or a native client. */
    static Redirects of(@Nullable Object part) {
        return switch (part) {
            case null -> UNKNOWN;
            case Supervised ours -> safeIf(of(ours.unredirected()) != COPIED);
            case HttpClient client -> safeIf(client.followRedirects() == HttpClient.Redirect.NEVER);
            case HttpURLConnection connection -> safeIf(!connection.getInstanceFollowRedirects());
            default ->
                NEXT.get(part.getClass())
                        .map(field -> of(field.getName(), ReflectionUtils.getField(field, part)))
                        .orElse(UNKNOWN);
        };
    }

    private static Redirects of(String field, @Nullable Object value) {
        return switch (field) {
            case "followRedirectPredicate" -> safeIf(value == null);
            case "followRedirects" -> safeIf(Boolean.FALSE.equals(value));
            case "connManager" -> safeIf(GatedPool.behind(value) != null);
            default -> of(value);
        };
    }

    private static Redirects safeIf(boolean isSafe) {
        return isSafe ? SAFE : COPIED;
    }
}

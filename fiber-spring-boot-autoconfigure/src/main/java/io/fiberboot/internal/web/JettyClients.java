package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ssl.SslConnection.SslEndPoint;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Gives each of Jetty's requests its {@link Client}. Jetty cannot take bytes back, so none is taken from it. */
final class JettyClients extends Handler.Wrapper {
    private volatile @Nullable Selector selector;

    @Override
    protected void doStart() throws Exception {
        selector = Selector.open();
        super.doStart();
    }

    @Override
    protected void doStop() throws Exception {
        try (Selector _ = selector) {
            super.doStop();
        }
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        if (request.getConnectionMetaData().getHttpVersion().getVersion() >= HttpVersion.HTTP_2.getVersion()) {
            OfStream client = new OfStream();
            request.addFailureListener(client::failed);
            request.setAttribute(Client.ATTRIBUTE, client);
            return super.handle(request, response, callback);
        }
        OfConnection client = new OfConnection(request);
        request.setAttribute(Client.ATTRIBUTE, client);
        return super.handle(client.hasReadBody ? request : client.followingBodyOf(request), response, callback);
    }

    private static final class OfStream implements Client {
        private volatile boolean isReset;

        void failed(Throwable failure) {
            if (!(failure instanceof TimeoutException)) {
                isReset = true;
            }
        }

        @Override
        public boolean hasLeft(boolean mayBeReading) {
            return isReset;
        }
    }

    private final class OfConnection implements Client {
        private final EndPoint endPoint;
        private volatile boolean hasReadBody;

        OfConnection(Request request) {
            endPoint = request.getConnectionMetaData().getConnection().getEndPoint();
            hasReadBody = request.getLength() <= 0 && !request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
        }

        Request followingBodyOf(Request request) {
            return new Request.Wrapper(request) {
                @Override
                public Content.@Nullable Chunk read() {
                    Content.Chunk chunk = super.read();
                    if (chunk != null && (chunk.isLast() || Request.getContentBytesRead(this) == getLength())) {
                        hasReadBody = true;
                    }
                    return chunk;
                }
            };
        }

        @Override
        public boolean hasLeft(boolean mayBeReading) {
            if (mayBeReading && !hasReadBody) {
                return false;
            }
            try {
                if (endPoint instanceof SslEndPoint) {
                    return endPoint.fill(ByteBuffer.allocate(0)) < 0; // What it decrypts, it keeps for the next reader.
                }
                return endPoint.isInputShutdown()
                        || (endPoint.getTransport() instanceof SocketChannel channel && hasEnded(channel));
            } catch (IOException | CancelledKeyException closed) {
                return true;
            } catch (UnsupportedOperationException | ClosedSelectorException unixSocketOrStopped) {
                return false;
            }
        }
    }

    /** A socket that is readable and has nothing to read has reached its end. */
    private boolean hasEnded(SocketChannel channel) throws IOException {
        return isReadable(channel) && channel.socket().getInputStream().available() == 0;
    }

    private synchronized boolean isReadable(SocketChannel channel) throws IOException {
        Selector open = requireNonNull(selector);
        SelectionKey key = channel.register(open, SelectionKey.OP_READ);
        try {
            return open.selectNow(_ -> {}) > 0;
        } finally {
            key.cancel();
            open.selectNow(); // Until a selector has let go of a socket, that cannot close.
        }
    }
}

package io.fiberboot.internal.web;

import jakarta.servlet.RequestDispatcher;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import org.apache.coyote.AbstractProcessor;
import org.apache.coyote.Request;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.SecureNioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.apache.tomcat.util.net.SocketWrapperBase;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Sees a client leave on Tomcat. Over HTTP/1.1 it reads ahead into the socket's own buffer, where Tomcat looks first
 * for a body or a pipelined request. Tomcat's public way to read cannot tell such a byte from the end of the input.
 */
record TomcatClient(Request request) implements Client {
    private static final @Nullable Field PROCESSOR = field(Request.class, "hook");
    private static final @Nullable Field SOCKET = field(AbstractProcessor.class, "socketWrapper");

    private static @Nullable Field field(Class<?> type, String name) {
        Field field = ReflectionUtils.findField(type, name);
        return field != null && field.trySetAccessible() ? field : null;
    }

    @Override
    public boolean hasLeft(boolean mayBeReading) {
        if (!(read(PROCESSOR, request) instanceof Http11Processor processor)) {
            return request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) != null; // An HTTP/2 stream was reset.
        }
        return (!mayBeReading || request.isFinished())
                && read(SOCKET, processor) instanceof SocketWrapperBase<?> socket
                && socket.getSocket() instanceof NioChannel channel
                && (socket.isClosed() || hasEnded(channel, socket.getSocketBufferHandler()));
    }

    private static @Nullable Object read(@Nullable Field field, Object owner) {
        return field == null ? null : ReflectionUtils.getField(field, owner);
    }

    private static boolean hasEnded(NioChannel channel, SocketBufferHandler buffers) {
        // With less room than a record needs, Tomcat would try to decrypt it for ever.
        if (channel instanceof SecureNioChannel && !buffers.isReadBufferEmpty()) {
            return false;
        }
        try {
            buffers.configureReadBufferForWrite();
            ByteBuffer buffer = buffers.getReadBuffer();
            int read = channel.read(buffer);
            return read < 0 || (read > 0 && hasEnded(channel, buffers));
        } catch (IOException closed) {
            return true;
        }
    }
}

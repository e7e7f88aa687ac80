package io.fiberboot.jdbc;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;

/** The streams of large objects, which read from the driver's socket or file long after the call that returned them. */
final class GuardedStreams {
    private GuardedStreams() {}

    /** Takes an {@link InputStream} or a {@link Reader}. The buffer makes every read one of a block. */
    static Object of(Object stream, BorrowedConnection borrowed) {
        return stream instanceof Reader reader
                ? new BufferedReader(new Characters(reader, borrowed))
                : new BufferedInputStream(new Bytes((InputStream) stream, borrowed));
    }

    private static final class Bytes extends InputStream {
        private final InputStream stream;
        private final BorrowedConnection borrowed;

        Bytes(InputStream stream, BorrowedConnection borrowed) {
            this.stream = stream;
            this.borrowed = borrowed;
        }

        @Override
        public int read() throws IOException {
            return borrowed.<Integer, IOException>guard(stream::read);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return borrowed.<Integer, IOException>guard(() -> stream.read(buffer, offset, length));
        }

        @Override
        public int available() throws IOException {
            return borrowed.<Integer, IOException>guard(stream::available);
        }

        @Override
        public void close() throws IOException {
            borrowed.<Boolean, IOException>guard(() -> {
                stream.close();
                return true;
            });
        }
    }

    private static final class Characters extends Reader {
        private final Reader reader;
        private final BorrowedConnection borrowed;

        Characters(Reader reader, BorrowedConnection borrowed) {
            this.reader = reader;
            this.borrowed = borrowed;
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            return borrowed.<Integer, IOException>guard(() -> reader.read(buffer, offset, length));
        }

        @Override
        public void close() throws IOException {
            borrowed.<Boolean, IOException>guard(() -> {
                reader.close();
                return true;
            });
        }
    }
}

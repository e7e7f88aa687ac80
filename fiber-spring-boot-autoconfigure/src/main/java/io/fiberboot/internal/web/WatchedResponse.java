package io.fiberboot.internal.web;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;

/** Tells a {@link Watch} when a response is about to begin. Few requests have one, as a wrapper costs a server its shortcuts. */
final class WatchedResponse extends HttpServletResponseWrapper {
    private final Watch watch;

    WatchedResponse(HttpServletResponse response, Watch watch) {
        super(response);
        this.watch = watch;
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        watch.beforeResponse();
        return super.getOutputStream();
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        watch.beforeResponse();
        return super.getWriter();
    }

    @Override
    public void flushBuffer() throws IOException {
        watch.beforeResponse();
        super.flushBuffer();
    }

    @Override
    public void sendError(int status) throws IOException {
        watch.beforeResponse();
        super.sendError(status);
    }

    @Override
    public void sendError(int status, String message) throws IOException {
        watch.beforeResponse();
        super.sendError(status, message);
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        watch.beforeResponse();
        super.sendRedirect(location);
    }
}

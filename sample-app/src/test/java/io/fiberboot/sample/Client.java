package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Calls a running sample. */
record Client(URI root) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    static Client onPort(int port) {
        return new Client(URI.create("http://127.0.0.1:" + port + "/"));
    }

    /** Returns the body of the answer, which must have the status. */
    String expect(int status, String method, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(root.resolve(path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode())
                .as("%s %s gave %s", method, path, response.body())
                .isEqualTo(status);
        return response.body();
    }

    DocumentContext json(int status, String method, String path) throws IOException, InterruptedException {
        return JsonPath.parse(expect(status, method, path));
    }

    DocumentContext get(String path) throws IOException, InterruptedException {
        return json(200, "GET", path);
    }
}

package io.fiberboot.libraries.slices;

import io.fiberboot.annotation.FiberAsync;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.data.repository.CrudRepository;

public interface Products extends CrudRepository<Product, Long> {
    @FiberAsync
    CompletableFuture<List<Product>> findByName(String name);
}

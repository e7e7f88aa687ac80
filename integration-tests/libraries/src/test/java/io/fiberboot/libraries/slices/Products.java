package io.fiberboot.libraries.slices;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import io.fiberboot.annotation.FiberAsync;

import org.springframework.data.repository.CrudRepository;

public interface Products extends CrudRepository<Product, Long> {
    @FiberAsync
    CompletableFuture<List<Product>> findByName(String name);
}

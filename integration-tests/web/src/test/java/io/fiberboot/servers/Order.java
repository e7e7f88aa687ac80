package io.fiberboot.servers;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

@Entity(name = "shop_order")
class Order {
    @Id
    long id;

    @ElementCollection
    List<String> items = new ArrayList<>(List.of("tea"));
}

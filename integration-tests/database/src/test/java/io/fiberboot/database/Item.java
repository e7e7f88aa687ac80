package io.fiberboot.database;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Item {
    @Id
    int id;

    int amount;

    Item() {}

    Item(int id) {
        this.id = id;
    }
}

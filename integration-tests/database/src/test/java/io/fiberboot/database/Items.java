package io.fiberboot.database;

import org.springframework.data.jpa.repository.JpaRepository;

interface Items extends JpaRepository<Item, Integer> {}

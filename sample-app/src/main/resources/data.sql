insert into product values (1, 'Anvil', 12900), (2, 'Bellows', 4550), (3, 'Chisel', 1275), (4, 'Tongs', 2300);

-- Customers 1 to 5 have 4,000 orders each.
insert into orders select x, mod(x, 5) + 1, mod(x, 4) + 1, mod(x, 7) + 1 from system_range(1, 20000);

-- This runs at each start, on H2 or PostgreSQL, and fills only empty tables.
insert into product
select * from (values (1, 'Anvil', 12900), (2, 'Bellows', 4550), (3, 'Chisel', 1275), (4, 'Tongs', 2300)) as catalogue
where not exists (select 1 from product);

-- Customers 1 to 5 have 4,000 orders each.
insert into orders
select x, mod(x, 5) + 1, mod(x, 4) + 1, mod(x, 7) + 1 from generate_series(1, 20000) as numbers (x)
where not exists (select 1 from orders);

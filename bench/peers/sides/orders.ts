// The objects that go from the caller to the threads and back, and what is done to them.
export interface Order {
  id: number;
  customer: string;
  price: number;
  quantity: number;
}

export interface Bill {
  id: number;
  customer: string;
  total: number;
}

const CUSTOMERS = Array.from({ length: 1000 }, (_, index) => `customer-${index}`);

export const makeOrder = (id: number): Order => ({
  id,
  customer: CUSTOMERS[id % CUSTOMERS.length],
  price: (id % 977) / 4,
  quantity: 1 + (id % 7),
});

export const toBill = ({ id, customer, price, quantity }: Order): Bill => ({
  id,
  customer,
  total: price * quantity,
});

export const toBills = (orders: Order[]): Bill[] => orders.map(toBill);

// Where a real project would call its payment provider's npm package.

export class CardDeclined extends Error {}

const cardLimit = 5000;

export async function charge(amount: number, idempotencyKey: string): Promise<{ receipt: string }> {
  if (amount > cardLimit) throw new CardDeclined("The card was declined.");
  return { receipt: idempotencyKey };
}
